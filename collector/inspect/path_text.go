package inspect

import (
	"cmp"
	"fmt"
	"strings"
)

// String returns the path with a line for each hop. It folds runs of like hops,
// and leaves out the middle of a chain that is still long.
func (p Path) String() string {
	if len(p.Hops) == 0 {
		return "no path"
	}
	return strings.Join(append([]string{p.Target.String() + " is held by"}, p.chain()...), "\n  ") + p.footnote()
}

func (p Path) footnote() string {
	if p.Advice == "" {
		return ""
	}
	return "\n" + p.Advice
}

func (p Path) chain() []string {
	lines := []string{p.Root.String()}
	for _, s := range p.steps() {
		lines = append(lines, "  -> "+s.String())
	}
	return lines
}

// String names the kind, as in "global".
func (k RootKind) String() string {
	names := [...]string{
		UnknownRoot: "unknown", GlobalRoot: "global", FrameRoot: "frame", GoroutineRoot: "goroutine",
		DeferRoot: "defer", PanicRoot: "panic", FinalizerRoot: "finalizer",
	}
	if k < 0 || int(k) >= len(names) {
		return fmt.Sprintf("RootKind(%d)", int(k))
	}
	return names[k]
}

// String describes the root in one line.
func (r Root) String() string { return strings.Join(r.phrases(), " ") }

func (r Root) phrases() []string {
	goroutine := fmt.Sprint("goroutine ", r.Goroutine)
	var what string
	switch r.Kind {
	case GlobalRoot:
		what = "global " + cmp.Or(r.Name, fmt.Sprintf("variable at %#x", r.Address))
	case FrameRoot:
		if what = goroutine + ", a variable"; r.Name != "" {
			what = goroutine + ", variable " + r.Name
		}
	case GoroutineRoot:
		what = goroutine + ", which has yet to start"
	case DeferRoot:
		what = goroutine + ", a deferred call"
	case PanicRoot:
		what = goroutine + ", the value of a panic"
	case FinalizerRoot:
		what = "a finalizer set with runtime.SetFinalizer"
	default:
		return []string{"root unknown", "(perhaps the function or argument of a runtime.AddCleanup)"}
	}
	if r.Guessed {
		what = "probably " + what
	}
	phrases := []string{what}
	if r.Function != "" {
		phrases = append(phrases, "in "+r.Function)
	}
	return append(phrases, remarks(r.File, r.Line, "")...)
}

func remarks(file string, line int, note string) (phrases []string) {
	if file != "" {
		phrases = append(phrases, fmt.Sprintf("at %s:%d", file, line))
	}
	if note != "" {
		phrases = append(phrases, "("+note+")")
	}
	return phrases
}

// A step stands for one or more hops in a printed path.
type step struct {
	Hop          // the first of them
	hops    int  // how many
	omitted bool // they are not alike
	last    bool
}

func (p Path) steps() []step {
	const atEachEnd = 12
	var steps []step
	for i, h := range p.Hops {
		last := i == len(p.Hops)-1
		switch n := len(steps); {
		case h.plumbing && !last:
		case n > 0 && !last && steps[n-1].like(h):
			steps[n-1].hops++
		case n == 2*atEachEnd+1: // the oldest step of the tail joins the gap
			gap := &steps[atEachEnd]
			gap.hops, gap.omitted = gap.hops+steps[atEachEnd+1].hops, true
			steps = append(steps[:atEachEnd+1], steps[atEachEnd+2:]...)
			fallthrough
		default:
			steps = append(steps, step{Hop: h, hops: 1, last: last})
		}
	}
	return steps
}

func (h Hop) like(other Hop) bool {
	other.Address = h.Address
	return h == other
}

func (s step) String() string {
	object, exit := s.object(), s.exit()
	if exit != "" && !strings.HasPrefix(exit, ".") && !strings.HasPrefix(exit, "[") {
		object += ","
	}
	if exit != "" {
		object += " " + exit
	}
	return strings.Join(append([]string{object}, s.remarks()...), " ")
}

func (s step) object() string {
	if s.omitted {
		return fmt.Sprintf("... %d more objects ...", s.hops)
	}
	return cmp.Or(s.Type, fmt.Sprintf("object of %d bytes", s.Size))
}

// exit names the pointer by which the path leaves the step.
func (s step) exit() string {
	switch {
	case s.last || s.omitted:
		return ""
	case s.Field == "" && (s.Type == "" || s.Offset != 0):
		return fmt.Sprint("offset ", s.Offset)
	}
	return s.Field
}

func (s step) remarks() []string {
	if s.omitted {
		return nil
	}
	phrases := remarks(s.File, s.Line, s.Note)
	if s.hops > 1 {
		phrases = append(phrases, fmt.Sprintf("(%d in a row)", s.hops))
	}
	return phrases
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
