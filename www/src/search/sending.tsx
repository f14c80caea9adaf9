// The user's say over what a search sends to a server.
import { useState } from "preact/hooks";
import type { Signature } from "semblance";
import { Consent, Disclosure, useQuestion } from "../server/consent.js";
import { useServices } from "../services.js";
import { count } from "../ui/format.js";
import type { AskToSend } from "./run.js";

/** The addresses of the servers that need not be asked about again, and what each other has been sent. */
const trusted = new Set<string>();
const sentBefore = new Set<string>();

/** Returns the way to ask, and what to show while the user is being asked. */
export function useSearchConsent() {
  const { connection } = useServices();
  const { ask, question } = useQuestion<Signature>();
  const askToSend: AskToSend = async (signature, signal) => {
    const sending = `${connection.address} ${signature.bytes}`;
    if (connection.isOnThisMachine || trusted.has(connection.address) || sentBefore.has(sending)) return true;
    const isAgreed = await ask(signature, signal);
    if (isAgreed) sentBefore.add(sending);
    return isAgreed;
  };
  const always = () => {
    trusted.add(connection.address);
    question?.answer(true);
  };
  const consent = question && (
    <Consent signature={question.about} action="Send and search" onAnswer={question.answer} onAlways={always}>
      <p>
        To search {new URL(connection.address).host}, this page sends it these{" "}
        {count(question.about.bytes.length, "byte")}: no media, and no file name.
      </p>
    </Consent>
  );
  return { askToSend, consent };
}

export function Sent({ signature }: { signature: Signature }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="panel sent" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Sent: {count(signature.bytes.length, "byte")}</summary>
      <p class="quiet">This signature is all that was sent: no media, and no file name.</p>
      {isOpen && <Disclosure signature={signature} />}
    </details>
  );
}
