package cache

import (
	"sync"

	"github.com/nibs/nibs/internal/local"
)

// reporting marks the goroutines that run hooks. Their lookups admit nothing: a
// hook that looked up its own key would evict another, and so on for ever.
var reporting local.Storage[struct{}]

// releases carries news from under otter's locks to the hooks. Every call that
// can cause a release reports once it holds no lock, so nothing waits here
// while the cache is idle.
type releases[K, V any] struct {
	hooks []func(K, *V, Cause)

	mu      sync.Mutex
	waiting []release[K, V]
}

type release[K, V any] struct {
	key   K
	value *V
	cause Cause
}

func (r *releases[K, V]) note(news release[K, V]) {
	if len(r.hooks) > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waiting = append(r.waiting, news)
	}
}

func (r *releases[K, V]) report() {
	if len(r.hooks) > 0 {
		r.mu.Lock()
		batch := r.waiting
		r.waiting = nil
		r.mu.Unlock()
		if self := local.Self(); len(batch) > 0 && reporting.Get(self) == nil {
			reporting.Claim(self)
			defer reporting.Release(self)
		}
		r.callHooks(batch)
	}
}

func (r *releases[K, V]) inHook() bool { return len(r.hooks) > 0 && reporting.Get(local.Self()) != nil }

// callHooks goes on to the rest of batch even if a hook panics or exits.
func (r *releases[K, V]) callHooks(batch []release[K, V]) {
	defer func() {
		if len(batch) > 0 {
			r.callHooks(batch)
		}
	}()
	for len(batch) > 0 {
		news := batch[0]
		batch = batch[1:]
		for _, hook := range r.hooks {
			hook(news.key, news.value, news.cause)
		}
	}
}
