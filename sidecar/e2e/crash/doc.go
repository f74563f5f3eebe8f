// Package crash holds the tests that break a run of the built binary on
// purpose, and the benchmarks of a long one. They need Linux, which lets a test
// stop its child at a system call. docs/reference/development.md describes them.
package crash
