// What a server is about to be sent, shown before it is.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Signature } from "semblance";
import { useServices } from "../services.js";
import { useTask } from "../ui/hooks.js";
import { Notice } from "../ui/parts.js";

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");

/** A long recording has more bytes than anyone would read. */
const mostBytesShown = 20_000;

/** The picture that can be rebuilt from a signature, and its bytes. */
export function Disclosure({ signature }: { signature: Signature }) {
  const { semblance } = useServices();
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: picture, error } = useTask(() => semblance.reveal(signature), [signature]);
  useEffect(() => {
    if (!picture) return;
    const pixels = new ImageData(new Uint8ClampedArray(picture.data), picture.width);
    canvas.current?.getContext("2d")?.putImageData(pixels, 0, 0);
  }, [picture]);
  const { bytes } = signature;
  return (
    <div class="disclosure">
      <figure>
        <canvas
          ref={canvas}
          role="img"
          aria-label="Rebuilt from the signature"
          aria-busy={!picture}
          width={picture?.width}
          height={picture?.height}
          style={{ aspectRatio: String(picture?.aspectRatio ?? 4 / 3) }}
        />
        <figcaption class="quiet">The best that we can rebuild from it</figcaption>
        {error !== undefined && <Notice error={error} />}
      </figure>
      <textarea
        class="bytes"
        readOnly
        aria-label="The signature's bytes"
        value={hex(bytes.subarray(0, mostBytesShown)) + (bytes.length > mostBytesShown ? " …" : "")}
      />
    </div>
  );
}

interface ConsentProps {
  signature: Signature;
  /** The text of the button that agrees. */
  action: string;
  onAnswer: (isAgreed: boolean) => void;
  onAlways?: () => void;
  children: ComponentChildren;
}

export function Consent({ signature, action, onAnswer, onAlways, children }: ConsentProps) {
  return (
    <section class="panel stack consent" aria-label="Before sending">
      {children}
      <div class="actions">
        <button type="button" class="primary" onClick={() => onAnswer(true)}>
          {action}
        </button>
        {onAlways && (
          <button type="button" onClick={onAlways}>
            Always send in this tab
          </button>
        )}
        <button type="button" onClick={() => onAnswer(false)}>
          Don't send
        </button>
      </div>
      <Disclosure signature={signature} />
    </section>
  );
}

interface Question<About> {
  about: About;
  answer: (isAgreed: boolean) => void;
}

/** `ask` resolves to the user's answer. Until then, `question` is what to show. */
export function useQuestion<About>() {
  const [question, setQuestion] = useState<Question<About>>();
  const ask = async (about: About, signal: AbortSignal) => {
    signal.throwIfAborted();
    try {
      return await new Promise<boolean>((answer, abandon) => {
        signal.addEventListener("abort", () => abandon(signal.reason));
        setQuestion({ about, answer });
      });
    } finally {
      setQuestion((last) => (last?.about === about ? undefined : last));
    }
  };
  return { ask, question };
}
