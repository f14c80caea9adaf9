import type { Link } from "./api/link.js";
import { type Question, serve } from "./backend/serve.js";
import { pace } from "./pace.js";

/** Runs the backend in the caller's thread. */
export function inThread(link: Link) {
  const answer = serve((reply) => link.receive(reply));
  const pause = pace();
  let turn = Promise.resolve();
  return {
    postMessage(question: Question) {
      turn = turn.then(() => pause()).then(() => void answer(question));
    },
    terminate() {},
  };
}
