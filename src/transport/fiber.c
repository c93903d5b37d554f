#include "transport/fiber.h"

#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(SANITIZED)
#define SANITIZED
#endif
#ifdef SANITIZED
#include <sanitizer/common_interface_defs.h>
#define LEAVE_STACK(saved, bottom, size) __sanitizer_start_switch_fiber(saved, bottom, size)
#define ENTER_STACK(saved, bottom, size) __sanitizer_finish_switch_fiber(saved, bottom, size)
#else
#define LEAVE_STACK(saved, bottom, size) (void)(saved)
#define ENTER_STACK(saved, bottom, size) (void)(saved)
#endif

// Only the pages that are touched cost memory. Under 2 MB, no stack becomes one huge page.
constexpr int STACK_SIZE = 1536 << 10;
constexpr int GUARD_SIZE = 64 << 10;

struct fiber {
    ucontext_t own, caller;
    char *stack;
    const void *caller_stack;
    size_t caller_stack_size;
    void (*job)(void *);
    void *argument;
};

static void switch_context(ucontext_t *from, const ucontext_t *to) {
#ifdef SANITIZED
    // ASan's swapcontext prints a warning and clears the whole stack's shadow.
    volatile bool resumed = false;
    getcontext(from);
    if (!resumed) {
        resumed = true;
        setcontext(to);
    }
#else
    swapcontext(from, to);
#endif
}

void fiber_pause(fiber *self) {
    void *saved = NULL;
    LEAVE_STACK(&saved, self->caller_stack, self->caller_stack_size);
    switch_context(&self->own, &self->caller);
    ENTER_STACK(saved, &self->caller_stack, &self->caller_stack_size);
}

// makecontext passes only ints, so the pointer comes in halves.
static void work(unsigned high, unsigned low) {
    fiber *self = (fiber *)(uintptr_t)((uint64_t)high << 32U | low); // NOLINT(*-no-int-to-ptr)
    ENTER_STACK(NULL, &self->caller_stack, &self->caller_stack_size);
    for (;;) {
        if (self->job) {
            self->job(self->argument);
        }
        self->job = NULL;
        fiber_pause(self);
    }
}

static void prepare(fiber *worker) {
    getcontext(&worker->own);
    worker->own.uc_stack = (stack_t){.ss_sp = worker->stack, .ss_size = STACK_SIZE};
    uint64_t address = (uintptr_t)worker;
    makecontext(&worker->own, (void (*)(void))work, 2, (unsigned)(address >> 32U),
                (unsigned)address);
}

fiber *fiber_new(void) {
    fiber *worker = memory_new(sizeof *worker);
    worker->stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (worker->stack == MAP_FAILED || mprotect(worker->stack, GUARD_SIZE, PROT_NONE) != 0) {
        memory_exhausted();
    }
    prepare(worker);
    return worker;
}

void fiber_assign(fiber *worker, void (*job)(void *), void *argument) {
    worker->job = job;
    worker->argument = argument;
}

bool fiber_resume(fiber *worker) {
    void *saved = NULL;
    LEAVE_STACK(&saved, worker->stack, STACK_SIZE);
    switch_context(&worker->caller, &worker->own);
    ENTER_STACK(saved, NULL, NULL);
    return worker->job != NULL;
}

void fiber_free(fiber *worker) {
    munmap(worker->stack, STACK_SIZE);
    free(worker);
}
