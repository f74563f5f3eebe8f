import { expect, test } from "vitest";
import { Log, mostItems } from "./log";

const span = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, i) => ({ seq: first + i }));

function logOf(length: number) {
  const log = new Log<{ seq: number }>(async ({ after, before = 0, limit }) =>
    after === undefined
      ? span(Math.max(before - limit, 1), before - 1)
      : span(after + 1, Math.min(after + limit, log.last)),
  );
  log.reset(span(length - 99, length));
  return log;
}

test("paging to the start and back holds a bounded stretch with no gap", async () => {
  const log = logOf(1050);
  for (let page = 0; page < 100 && log.stretch.value.hasOlder; page++) await log.loadOlder();
  expect(log.stretch.value.items).toEqual(span(1, mostItems));
  log.arrive(span(1051, 1060));
  for (let page = 0; page < 100 && log.stretch.value.hasNewer; page++) await log.loadNewer();
  expect(log.stretch.value.items).toEqual(span(1061 - mostItems, 1060));
});

test("arrivals never push out what a reader has scrolled up to", () => {
  const log = logOf(100);
  log.following.set(false);
  log.arrive(span(101, 600));
  expect(log.stretch.value).toMatchObject({ items: span(1, 100), hasNewer: true });
  log.follow();
  expect(log.stretch.value).toEqual({ items: span(501, 600), hasOlder: true, hasNewer: false });
});

test("subscribing again leaves neither a repeat nor a gap", () => {
  const log = logOf(100);
  log.arrive(span(11, 110));
  expect(log.stretch.value.items).toEqual(span(1, 110));
  log.arrive(span(901, 1000));
  expect(log.stretch.value.items).toEqual(span(901, 1000));
});

test("a page of the last run is dropped", async () => {
  const log = logOf(1000);
  const loading = log.loadOlder();
  log.reset(span(1, 2));
  await loading;
  expect(log.stretch.value.items).toEqual(span(1, 2));
});

test("a distant record is fetched with its neighbours", async () => {
  const log = logOf(1000);
  await log.seek(300);
  expect(log.stretch.value).toEqual({ items: span(251, 350), hasOlder: true, hasNewer: true });
  expect([log.sought.value, log.following.value]).toEqual([300, false]);
});
