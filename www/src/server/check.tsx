// Asks whether a collection holds a copy of a file, and tells the server as little as can be.
import { useState } from "preact/hooks";
import type { RemoteCollection, Signature } from "semblance";
import { checkReadable, errorAbout } from "../problem.js";
import { useServices } from "../services.js";
import { count } from "../ui/format.js";
import { useTask } from "../ui/hooks.js";
import { Notice, Working } from "../ui/parts.js";
import { Consent, useQuestion } from "./consent.js";

export function Check({ collection, file }: { collection: RemoteCollection; file: File }) {
  const { semblance, connection } = useServices();
  const { ask, question } = useQuestion<Signature>();
  const [isStopped, setStopped] = useState(false);
  const { value, error, busy } = useTask(
    async ({ signal }) => {
      if (isStopped) return "The check was stopped.";
      const query = await checkReadable(file)
        .then(() => semblance.matchQuery(file, { profile: collection.profile, signal }))
        .catch((cause) => Promise.reject(errorAbout(file.name, cause)));
      const isAgreed = connection.isOnThisMachine || (await ask(query, signal));
      if (!isAgreed) return "Nothing was sent.";
      const isThere = await connection.watch(collection.match(query, { signal }));
      return `${isThere ? "Yes: this collection holds a" : "No: this collection holds no"} copy of ${file.name}.`;
    },
    [isStopped],
  );
  if (question) {
    return (
      <Consent signature={question.about} action="Send and check" onAnswer={question.answer}>
        <p>
          To check {file.name}, this page sends these {count(question.about.bytes.length, "byte")}: no media and no file
          name{collection.profile.fingerprints && ", and not even where in the file each detail lies"}. The server
          answers only yes or no.
        </p>
      </Consent>
    );
  }
  if (busy) return <Working label={`Checking ${file.name}`} onStop={() => setStopped(true)} />;
  if (error) return <Notice error={error} />;
  return (
    <p class="banner" role="status">
      {value}
    </p>
  );
}
