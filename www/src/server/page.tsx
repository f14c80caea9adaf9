import { useState } from "preact/hooks";
import type { Media, Profile, RemoteCollection } from "semblance";
import { nameOf } from "../library/entry.js";
import { checkReadable } from "../problem.js";
import { useServices } from "../services.js";
import { FilePicker, Select } from "../ui/controls.js";
import { count, mediaNames } from "../ui/format.js";
import { useChanges } from "../ui/hooks.js";
import { Notice } from "../ui/parts.js";
import { Check } from "./check.js";
import { ServerGallery } from "./gallery.js";
import { Send, type Sendable } from "./send.js";
import { ConnectionForm, ConnectionStatus } from "./status.js";

/** `number` tells one job from the next. */
type Job = { number: number; check?: File; send?: Sendable[] };

const isForCopies = (profile: Profile) => profile.copyDistance > 0;

function describe({ profile, items }: RemoteCollection): string {
  const noun = mediaNames[profile.media];
  // A token that cannot search is not told how many there are.
  const contents = items === undefined ? `Holds ${noun}s` : count(items, noun);
  return `${contents}, to find ${isForCopies(profile) ? "copies" : "what is alike"} (${profile.name})`;
}

function CollectionPanel({ collection }: { collection: RemoteCollection }) {
  const { semblance, connection, library } = useServices();
  const [job, setJob] = useState<Job>({ number: 0 });
  const start = (next: Omit<Job, "number">) => setJob({ ...next, number: job.number + 1 });
  const { media } = collection.profile;
  const own = useChanges(library).entriesOf(media);
  const canAdd = connection.can("add") && media !== "custom";

  const sendFiles = (files: File[]) =>
    start({
      send: files.map((file) => ({
        name: file.name,
        signature: (profile, work) => checkReadable(file).then(() => semblance.extract(file, { profile, ...work })),
      })),
    });
  const sendLibrary = () =>
    start({
      send: own.map((entry) => ({
        name: nameOf(entry.path),
        signature: (profile, work) => library.signatures.of(entry, profile, work),
      })),
    });

  return (
    <section class="panel stack" aria-label={`Collection ${collection.name}`}>
      <div class="heading">
        <h2>{collection.name}</h2>
        <p>{describe(collection)}</p>
        <div class="actions">
          {connection.can("match") && isForCopies(collection.profile) && (
            <FilePicker label="Check a file privately" takes="file" onFiles={([check]) => start({ check })} />
          )}
          {canAdd && <FilePicker label="Send files" takes="files" onFiles={sendFiles} />}
          {canAdd && own.length > 0 && (
            <button type="button" onClick={sendLibrary}>
              Send the library's {count(own.length, mediaNames[media])}
            </button>
          )}
        </div>
      </div>
      {job.check && <Check key={job.number} collection={collection} file={job.check} />}
      {job.send && <Send key={job.number} collection={collection} files={job.send} />}
      {connection.can("search") && <ServerGallery collection={collection} />}
      {!connection.can("search") && !canAdd && !isForCopies(collection.profile) && (
        <p class="quiet">This token can do nothing here. A check needs a collection for copies.</p>
      )}
    </section>
  );
}

const kinds = (["image", "audio", "video"] satisfies Media[]).flatMap((media): [string, string][] => [
  [media, `Finding ${mediaNames[media]}s that are alike`],
  [`${media}-copy`, `Finding copies of ${mediaNames[media]}s`],
]);

function NewCollection() {
  const { connection } = useServices();
  const [name, setName] = useState("");
  const [profile, setProfile] = useState("image");
  const [error, setError] = useState<unknown>();
  const create = async (event: Event) => {
    event.preventDefault();
    setError(undefined);
    try {
      await connection.watch(connection.client.createCollection(name.trim(), profile));
      setName("");
      await connection.check();
    } catch (cause) {
      setError(cause);
    }
  };
  return (
    <section class="panel stack" aria-label="A new collection">
      <h2>A new collection</h2>
      <form class="fields" onSubmit={create}>
        <label class="field">
          Name
          <input type="text" required value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </label>
        <Select label="For" value={profile} options={kinds} onChange={setProfile} />
        <button type="submit">Create</button>
      </form>
      {error !== undefined && <Notice error={error} />}
    </section>
  );
}

export function ServerPage() {
  const connection = useChanges(useServices().connection);
  const { status, collections } = connection;
  return (
    <>
      <div class="stack">
        <h1>Server</h1>
        <p class="quiet">
          A server keeps collections that others can search too. It is sent signatures, and never your files.
        </p>
        <div class="panel stack">
          <ConnectionStatus />
          <ConnectionForm />
        </div>
      </div>
      {status === "ready" && collections.length === 0 && <p class="empty">There are no collections here yet.</p>}
      {collections.map((collection) => (
        <CollectionPanel key={collection.name} collection={collection} />
      ))}
      {status === "ready" && connection.can("admin") && <NewCollection />}
    </>
  );
}
