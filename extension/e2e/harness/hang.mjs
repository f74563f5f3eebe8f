// When a test counts as hung. A test that only waits for the processor must never reach these.

/** Bounds the wait for one event, in milliseconds. */
export const patience = 180_000;

/** The same for Vitest's settings. */
export const limits = {
  testTimeout: 3 * patience,
  hookTimeout: 3 * patience,
  expect: { poll: { timeout: patience, interval: 100 } },
};
