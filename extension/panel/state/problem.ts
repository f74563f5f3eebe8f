import type { ErrorData } from "../../../shared/protocol/protocol";

/** A request that failed. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly data?: ErrorData,
  ) {
    super(message);
  }
}

/** What the sidecar said of a failure. The editor's client has its own class of error. */
export const dataOf = (error: unknown) => (error as Partial<Failure> | undefined)?.data;

/** Whether a request that failed was stored all the same. */
export const wasStored = (error: unknown) => Boolean(dataOf(error)?.receipt);

/** Runs `stored` once the request is, even if the start after it fails: sending it again would double it. */
export async function onceStored(request: Promise<unknown>, stored: () => void): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (wasStored(error)) stored();
    throw error;
  }
  stored();
}

/** An error as a sentence for the user. */
export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  // A leading path or command keeps its case.
  return message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}
