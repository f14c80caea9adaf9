// Adds the signatures of files to a collection on the server.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { useRef, useState } from "preact/hooks";
import type { LongWork, Profile, RemoteCollection, Signature } from "semblance";
import { forEachConcurrently } from "../concurrency.js";
import { type Problem, problemOf } from "../problem.js";
import { useServices } from "../services.js";
import { count, size } from "../ui/format.js";
import { useTask } from "../ui/hooks.js";
import { Notice, Problems, Working } from "../ui/parts.js";
import { Consent, useQuestion } from "./consent.js";

export interface Sendable {
  name: string;
  signature(profile: Profile, work: LongWork): Promise<Signature>;
}

interface Prepared {
  name: string;
  signature: Signature;
}

async function prepare(files: Sendable[], profile: Profile, work: LongWork) {
  const prepared: Prepared[] = [];
  const problems: Problem[] = [];
  await forEachConcurrently(files, work, async (file) => {
    try {
      prepared.push({ name: file.name, signature: await file.signature(profile, { signal: work.signal }) });
    } catch (error) {
      problems.push(problemOf(file.name, error));
    }
  });
  return { prepared, problems };
}

/** The id follows from what is sent, so it tells the server nothing more, and sending twice adds once. */
function entryOf({ name, signature }: Prepared, withName: boolean) {
  const sent = concatBytes(signature.bytes, utf8ToBytes(withName ? name : ""));
  return { id: bytesToHex(sha256(sent)).slice(0, 20), meta: withName ? { name } : undefined, source: signature };
}

async function send(collection: RemoteCollection, prepared: Prepared[], withNames: boolean, work: LongWork) {
  const entries = prepared.map((one) => entryOf(one, withNames));
  const { ids, failures } = await collection.addAll(entries, work);
  return {
    added: new Set(ids.filter(Boolean)).size,
    refused: failures.map(({ index, error }) => problemOf(prepared[index]?.name ?? "", error)),
  };
}

export function Send({ collection, files }: { collection: RemoteCollection; files: Sendable[] }) {
  const { connection } = useServices();
  const { ask, question } = useQuestion<Prepared[]>();
  const withNames = useRef(false);
  const [attempt, setAttempt] = useState(1);
  const { value, error, busy, progress } = useTask(
    async (work) => {
      if (attempt === 0) return { summary: "Stopped. Some may have been added.", problems: [] };
      const { prepared, problems } = await prepare(files, collection.profile, work);
      if (prepared.length === 0 || !(await ask(prepared, work.signal)))
        return { summary: "Nothing was sent.", problems };
      const { added, refused } = await connection.watch(send(collection, prepared, withNames.current, work));
      void connection.check();
      return { summary: `Added ${count(added, "signature")}.`, problems: [...problems, ...refused] };
    },
    [attempt],
  );

  const first = question?.about[0];
  if (question && first) {
    const bytes = question.about.reduce((sum, { signature }) => sum + signature.bytes.length, 0);
    return (
      <Consent signature={first.signature} action="Send and add" onAnswer={question.answer}>
        <p>
          This sends {count(question.about.length, "signature")}, of at most {size(bytes)} in all, and no media. The
          server keeps what it is sent. Below is the signature of {first.name}.
        </p>
        <label class="check">
          <input
            type="checkbox"
            defaultChecked={withNames.current}
            onChange={({ currentTarget }) => {
              withNames.current = currentTarget.checked;
            }}
          />
          Also send the files' names
        </label>
      </Consent>
    );
  }
  if (busy) return <Working label="Adding to the server" progress={progress} onStop={() => setAttempt(0)} />;
  if (!value) return <Notice error={error} onRetry={() => setAttempt(attempt + 1)} />;
  return (
    <>
      <p class="banner" role="status">
        {value.summary}
      </p>
      <Problems problems={value.problems} outcome="could not be sent" />
    </>
  );
}
