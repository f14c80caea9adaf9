// The small pieces that every page is made of.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Progress } from "semblance";
import type { Problem } from "../problem.js";
import { count, messageOf } from "./format.js";

export function Notice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  return (
    <div class="notice" role="alert">
      <p>{messageOf(error)}</p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Working({ label, progress, onStop }: { label: string; progress?: Progress; onStop?: () => void }) {
  return (
    <div class="working">
      <span role="status">{label}</span>
      {progress?.total ? (
        <progress aria-label={label} value={progress.done} max={progress.total} />
      ) : (
        <progress aria-label={label} />
      )}
      {onStop && (
        <button type="button" onClick={onStop}>
          Stop
        </button>
      )}
    </div>
  );
}

const problemsAtOnce = 50;

/** `outcome` follows the number of files, as in "2 files could not be read". */
export function Problems({ problems, outcome }: { problems: Problem[]; outcome: string }) {
  const [shown, setShown] = useState(problemsAtOnce);
  if (problems.length === 0) return null;
  return (
    <div class="notice" role="alert">
      <details open={problems.length <= 5}>
        <summary>
          {count(problems.length, "file")} {outcome}
        </summary>
        <ul>
          {problems.slice(0, shown).map(({ name, message }, i) => (
            <li key={i}>
              <b>{name}</b>: {message}
            </li>
          ))}
        </ul>
        {shown < problems.length && <More onClick={() => setShown(2 * shown)} />}
      </details>
    </div>
  );
}

export function More({ onClick }: { onClick: () => void }) {
  return (
    <button type="button" class="more" onClick={onClick}>
      Show more
    </button>
  );
}

/** It is open for as long as it is drawn. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opened = dialog.current;
    opened?.showModal();
    // Closing gives the focus back to whatever opened it.
    return () => opened?.close();
  }, []);
  const cancel = (event: Event) => {
    event.preventDefault();
    props.onClose();
  };
  return (
    <dialog ref={dialog} aria-label={props.title} onCancel={cancel}>
      <div class="stack">
        <div class="heading">
          <h2>{props.title}</h2>
          <button type="button" onClick={props.onClose}>
            Close
          </button>
        </div>
        {props.children}
      </div>
    </dialog>
  );
}
