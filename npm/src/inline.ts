import type { Link, Question } from "./link.js";
import { pace } from "./pace.js";
import { serve } from "./serve.js";

/** Runs the engine in the caller's thread. */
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
