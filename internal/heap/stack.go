package heap

import (
	"reflect"
	"sort"
	"strings"
)

// A stack is what the dump says of one goroutine.
type stack struct {
	argumentsAt uint64 // the offset in any frame of its callee's arguments
	goroutine   uint64
	frames      []frame  // innermost first, and so by rising address
	pointers    []uint64 // live pointers that may point into frames
}

type frame struct {
	Call
	bottom        uint64
	contents      []byte
	argumentBytes uint64
}

func argumentsAt(architecture string, wordSize uint64) uint64 {
	switch architecture {
	case "amd64", "386":
		return 0
	case "ppc64", "ppc64le":
		return 4 * wordSize
	}
	return wordSize
}

func (s *stack) push(f frame) (index int) {
	s.frames = append(s.frames, f)
	return len(s.frames) - 1
}

// slot describes a word of a frame, and puts an argument down to the callee.
func (s *stack) slot(index int, offset uint64) Root {
	if index > 0 {
		if callee := s.frames[index-1]; offset >= s.argumentsAt && offset-s.argumentsAt < callee.argumentBytes {
			index, offset = index-1, callee.Size+offset
		}
	}
	f := s.frames[index]
	return Root{Kind: Frame, Address: f.bottom + offset, Goroutine: s.goroutine, Call: f.Call, Offset: offset}
}

// preempted reports whether a frame holds saved registers or was stopped between
// safe points.
func (s *stack) preempted(index int) bool {
	const saver = "runtime.asyncPreempt"
	return s.frames[index].Function == saver || index > 0 && s.frames[index-1].Function == saver
}

var module = strings.TrimSuffix(reflect.TypeFor[Graph]().PkgPath(), "internal/heap")

// asks reports whether a frame is part of a question, whose dead slots are full
// of the address asked about.
func (f frame) asks() bool {
	name, ours := strings.CutPrefix(f.Function, module)
	pkg, _, _ := strings.Cut(name, ".")
	return ours && (pkg == "internal/heap" || pkg == "collector/inspect" || pkg == "collector/collectortest")
}

// addGuesses notes the words that the collector may have scanned although the
// dump doesn't list them: those of preempted frames, and those of variables that
// are live only through a pointer to them. Where such a variable ends is unknown,
// so the rest of its frame is included.
func (s *stack) addGuesses(g *Graph) {
	unscanned := make([]uint64, len(s.frames)) // the bytes at the bottom of each frame
	for i, f := range s.frames {
		if unscanned[i] = f.Size; s.preempted(i) {
			s.pointers = append(s.pointers, f.bottom)
		}
	}
	for next := 0; next < len(s.pointers); next++ {
		pointer := s.pointers[next]
		i := sort.Search(len(s.frames), func(i int) bool { return s.frames[i].bottom > pointer }) - 1
		if i < 0 || s.frames[i].asks() {
			continue
		}
		f := s.frames[i]
		from := (pointer - f.bottom) &^ (g.wordSize - 1)
		for offset := from; offset < unscanned[i] && g.holdsWord(f.contents, offset); offset += g.wordSize {
			root := s.slot(i, offset)
			root.Guessed = true
			if word := g.word(f.contents, offset); !g.addRoot(&g.guesses, root, word) && word != 0 {
				s.pointers = append(s.pointers, word)
			}
		}
		unscanned[i] = min(unscanned[i], from)
	}
}
