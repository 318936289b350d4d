//go:build cgo

#include "_cgo_export.h"

// A stand-in for a C library, which keeps a callback and its context.
static void (*ticker_callback)(void *context, int last);
static void *ticker_context;

static void ticker_subscribe(void (*callback)(void *, int), void *context) {
	ticker_callback = callback;
	ticker_context = context;
}

void ticker_fire(int last) { ticker_callback(ticker_context, last); }

// The glue. A handle is a void * only in C, where no collector looks at it.
static void forward(void *context, int last) { onTick((uintptr_t)context, last); }

void subscribe(uintptr_t handle) { ticker_subscribe(forward, (void *)handle); }
