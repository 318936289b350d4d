package keyedlock_test

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nibs/nibs/foundation/keyedlock"
)

// Any object can be locked, as with @synchronized, and its holder may re-enter.
func Example() {
	type Account struct{ balance int }
	var locks keyedlock.Locks[*Account]
	deposit := func(a *Account, amount int) { locks.Do(a, func() { a.balance += amount }) }

	account := new(Account)
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() {
			locks.Do(account, func() {
				if account.balance < 30 {
					deposit(account, 10)
				}
			})
		})
	}
	wg.Wait()
	fmt.Println(account.balance, locks.Len())
	// Output: 30 0
}

func ExampleLocks_DoContext() {
	var files keyedlock.Locks[string]
	files.Lock("notes.txt")
	defer files.Unlock("notes.txt")

	var wg sync.WaitGroup
	wg.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
		defer cancel()
		fmt.Println(files.DoContext(ctx, "notes.txt", func() { fmt.Println("written") }))
	})
	wg.Wait()
	// Output: context deadline exceeded
}
