package source

// A step is what a source has to do next.
type step uint8

const (
	idle step = iota
	register
	deliver
	sayCancelled
	finish
)

func (s *Source[E]) nextStep() step {
	x := s.extra
	switch {
	case !s.has(started) || s.suspended > 0 || s.has(finished):
		return idle
	case x != nil && x.onRegistration != nil:
		return register
	case s.undelivered():
		return deliver
	case !s.has(cancelled) || !s.has(stopped) || x != nil && x.watchers > 0:
		return idle
	case x != nil && x.onCancel != nil:
		return sayCancelled
	}
	return finish
}

func (s *Source[E]) undelivered() bool {
	x := s.extra
	return s.has(eventPending) || x != nil && (x.pendingError != nil || x.onRegistration != nil)
}

// schedule queues a turn if one is due. The caller holds mu.
func (s *Source[E]) schedule() {
	if s.has(inTurn) {
		return
	}
	if s.has(ended) && !s.undelivered() {
		s.markCancelled(nil)
	}
	switch s.nextStep() {
	case idle:
	case finish:
		s.state |= finished
		if x := s.extra; x != nil && x.done != nil {
			close(x.done)
		}
	default:
		if s.runTurn == nil {
			s.runTurn = s.turn
		}
		s.state |= inTurn
		s.queue.Async(s.runTurn)
	}
}

// turn calls at most one handler, so that a busy source takes turns with the
// queue's other work.
func (s *Source[E]) turn() {
	s.mu.Lock()
	step := s.nextStep()
	defer s.endTurn(step)
	switch step {
	case register:
		s.unlockAndCallOnce(&s.extra.onRegistration)
	case deliver:
		s.unlockAndDeliver()
	case sayCancelled:
		s.unlockAndCallOnce(&s.extra.onCancel)
	default:
		s.mu.Unlock()
	}
}

func (s *Source[E]) endTurn(step step) {
	if step == deliver {
		s.kind.consumed()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state &^= inTurn
	s.schedule()
}

func (s *Source[E]) unlockAndCallOnce(slot *func()) {
	handler := *slot
	*slot = nil
	s.mu.Unlock()
	handler()
}

func (s *Source[E]) unlockAndDeliver() {
	var (
		event, none E
		ok          bool
		err         error
	)
	if s.has(eventPending) {
		event, ok = s.kind.collect(s.pending)
		s.pending = none
		s.state &^= eventPending
	}
	if x := s.extra; x != nil {
		err, x.pendingError = x.pendingError, nil
	}
	handler, fallible := s.handler, s.fallible
	s.mu.Unlock()

	switch {
	case handler != nil && ok:
		handler(event)
	case fallible != nil && (ok || err != nil):
		fallible(event, err)
	}
}
