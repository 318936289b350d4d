package notification

import "github.com/nibs/nibs/internal/sweep"

// Sweep removes registrations whose observer or sender has died. All age at the
// same pace, so the young ones are the end of the list.
func (g *registry) Sweep(p *sweep.Pass) {
	defer g.record.EndSweep(g.record.BeginSweep())
	g.mu.Lock()
	defer g.mu.Unlock()
	all := g.all.load()
	old := all
	for len(old) > 0 && old[len(old)-1].age != sweep.Old {
		old = old[:len(old)-1]
	}
	g.sweepOld(p, old)
	for _, r := range all[len(old):] {
		g.probe(p, r)
		r.age = p.Aged(r.age)
	}
}

func (g *registry) sweepOld(p *sweep.Pass, old []*registration) {
	next, _ := search(old, g.sweepFrom)
	unprobed, sliceLen := len(old), len(old)/p.Slices+1
	p.SweepOld(func() (wrapped bool) {
		for goal := p.Probes + sliceLen; p.Probes < goal && unprobed > 0; unprobed-- {
			if next == len(old) {
				next = 0
			}
			g.probe(p, old[next])
			g.sweepFrom = old[next].token.serial + 1
			next++
		}
		return unprobed == 0
	})
}

func (g *registry) probe(p *sweep.Pass, r *registration) {
	if r.removed() {
		return
	}
	p.Probes++
	if r.observer.dead() || r.sender.dead() {
		g.remove(r)
		g.record.Died(1)
		p.Died(r.age, nil)
	}
}
