package alarm

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Receive waits for the next value of ch, or until ctx ends.
func Receive[T any](ctx context.Context, ch <-chan T) (value T, err error) {
	select {
	case value = <-ch:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// Await is Receive for a signal that carries nothing.
func Await[T any](ctx context.Context, ch <-chan T) error {
	_, err := Receive(ctx, ch)
	return err
}

// Sleep waits for a short span, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error { return Await(ctx, time.After(d)) }

// Promptly returns as soon as ctx ends, and leaves a call that cannot be cancelled to finish by itself.
func Promptly(ctx context.Context, call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return cmp.Or(Receive(ctx, done))
}

// Beside does work in a goroutine. stop ends its context, and waits for it.
func Beside(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	return func() {
		cancel()
		working.Wait()
	}
}
