// What a server is about to be sent, shown before it is.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Semblance, Signature } from "semblance";
import { count } from "./format.js";
import { useTask } from "./hooks.js";
import { Notice } from "./parts.js";

const alwaysKey = "semblance-always-send";
/** A signature for a server on this machine does not leave it, so there is nothing to agree to. */
export const staysHere = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
const agreed = new WeakSet<Signature>();

interface Question {
  signature: Signature;
  agree: () => void;
}

/** `ask` resolves once the visitor lets a signature go. Until then `question` is what to show. */
export function useConsent() {
  const [question, setQuestion] = useState<Question>();
  const ask = async (signature: Signature, signal: AbortSignal) => {
    signal.throwIfAborted();
    if (staysHere || agreed.has(signature) || sessionStorage.getItem(alwaysKey)) return;
    await new Promise<void>((agree, abandon) => {
      signal.addEventListener("abort", () => abandon(signal.reason));
      setQuestion({ signature, agree });
    }).finally(() => setQuestion((last) => (last?.signature === signature ? undefined : last)));
    agreed.add(signature);
  };
  return { ask, question };
}

/** The picture that can be rebuilt from a signature, and its bytes. */
export function Disclosure({ semblance, signature }: { semblance: Semblance; signature: Signature }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { value: picture, error } = useTask(() => semblance.reveal(signature), [signature]);
  useEffect(() => {
    if (picture)
      canvas.current
        ?.getContext("2d")
        ?.putImageData(new ImageData(new Uint8ClampedArray(picture.data), picture.width), 0, 0);
  }, [picture]);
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
        value={Array.from(signature.bytes, (b) => b.toString(16).padStart(2, "0")).join(" ")}
      />
    </div>
  );
}

export function Consent({ semblance, signature, agree }: Question & { semblance: Semblance }) {
  const always = () => {
    sessionStorage.setItem(alwaysKey, "yes");
    agree();
  };
  return (
    <section class="panel consent" aria-label="Before sending">
      <p>
        To search the server, this page sends it these {count(signature.bytes.length, "byte")}: no media, and no file
        name.
      </p>
      <Disclosure semblance={semblance} signature={signature} />
      <div class="actions">
        <button type="button" class="primary" onClick={agree}>
          Send and search
        </button>
        <button type="button" onClick={always}>
          Always send in this tab
        </button>
      </div>
    </section>
  );
}
