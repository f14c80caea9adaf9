import { useState } from "preact/hooks";
import type {
  Answer,
  LocalStats,
  Metric,
  Profile,
  RemoteCollection,
  Result,
  Semblance,
  Signature,
  Stats,
} from "semblance";
import { Comparison } from "./comparison.js";
import { Consent, Disclosure, staysHere, useConsent } from "./consent.js";
import { clock, count, engineNames, figure, mediaNames, relationNames } from "./format.js";
import { useTask } from "./hooks.js";
import { type Found, type MediaItem, remoteItem } from "./item.js";
import type { OwnFiles } from "./own-files.js";
import { Choice, Media, Notice, Working } from "./parts.js";
import { ProfileForm } from "./profile.js";

interface Props {
  semblance: Semblance;
  ownFiles: OwnFiles;
  query: MediaItem;
  collections: RemoteCollection[];
  needsToken: boolean;
  ownProfile?: Profile;
  onProfile: (profile: Profile) => void;
  onChoose: (item: MediaItem) => void;
}

const shown = 20;
/** No collection on a server can have this name. */
const device = "";

/** A still picture is also a query for videos. */
const takes = (profile: Profile, query: MediaItem) =>
  profile.media === query.media || (profile.media === "video" && query.media === "image");

function summary(stats: Stats | LocalStats): string {
  const how = "engine" in stats ? `on this device, by ${engineNames[stats.engine]}` : "on the server";
  return `${count(stats.items, "item")} searched in ${figure(stats.millis, 2)} ms ${how}`;
}

function Sent({ semblance, signature }: { semblance: Semblance; signature: Signature }) {
  const [open, setOpen] = useState(staysHere);
  return (
    <details class="panel" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Sent: {count(signature.bytes.length, "byte")}</summary>
      <p class="quiet">This signature is all that was sent: no media, and no file name.</p>
      {open && <Disclosure semblance={semblance} signature={signature} />}
    </details>
  );
}

function Card({ found, onChoose, onCompare }: { found: Found; onChoose: () => void; onCompare: () => void }) {
  const { item, distance, start, relation } = found;
  const name = (
    <span class="name" title={item.name}>
      {item.name}
    </span>
  );
  return (
    <li class="card">
      <button type="button" class="pick" aria-label={`Find what is like ${item.name}`} onClick={onChoose}>
        {item.media === "image" && <Media item={item} />}
        {name}
      </button>
      {item.media !== "image" && <Media item={item} start={start} />}
      <div class="facts">
        <span class="distance" title="Distance">
          {relation ? relationNames[relation] : figure(distance)}
          {start !== undefined && ` at ${clock(start)}`}
        </span>
        <button type="button" class="link" aria-label={`Compare with ${item.name}`} onClick={onCompare}>
          Compare
        </button>
      </div>
    </li>
  );
}

export function Search({
  semblance,
  ownFiles,
  query,
  collections,
  needsToken,
  ownProfile,
  onProfile,
  onChoose,
}: Props) {
  const [metric, setMetric] = useState<Metric>("sqfd");
  const [preferred, setPreferred] = useState<string>();
  const [compared, setCompared] = useState<Found>();
  const { ask, question } = useConsent();
  const [attempt, setAttempt] = useState(0);

  // The server's items have no file here to make another profile's signature from.
  const remotes = query.remote ? [query.remote.collection] : collections.filter(({ profile }) => takes(profile, query));
  const places = remotes.map(({ name }): [string, string] => [name, remotes.length > 1 ? name : "The server"]);
  if (query.file) places.unshift([device, "This device"]);
  const usual =
    query.file && ownFiles.of(query.media).length > 1
      ? device
      : (remotes.find(({ name }) => name === query.media) ?? remotes[0])?.name;
  const place = places.some(([name]) => name === preferred) ? preferred : usual;
  const remote = remotes.find(({ name }) => name === place);

  const search = useTask(
    async (work) => {
      const profile = remote?.profile ?? ownProfile ?? (await semblance.profile(query.media));
      const options = { n: shown, metric: profile.fingerprints ? undefined : metric, signal: work.signal };
      const sent = remote && query.file ? await ownFiles.signature(query, profile, work.signal) : undefined;
      if (sent) await ask(sent, work.signal);
      const answer: Answer = await (remote ?? (await ownFiles.collection(profile, work))).search(
        sent ?? { id: query.id },
        options,
      );
      const itemOf = (result: Result) =>
        remote ? remoteItem(remote, result, needsToken) : (ownFiles.items.get(result.id) as MediaItem);
      return {
        query,
        profile,
        sent,
        stats: answer.stats,
        found: answer.results.map((result): Found => ({ ...result, item: itemOf(result) })),
      };
    },
    [query, remote, metric, ownProfile, attempt],
  );
  const outcome = question ? undefined : search.value;
  const forCopies = (remote?.profile ?? ownProfile)?.fingerprints;

  return (
    <div class="search">
      <aside aria-label="Query">
        <figure class="query">
          <Media item={query} />
          <figcaption class="name">{query.name}</figcaption>
        </figure>
        {places.length > 1 && (
          <Choice label="Look in" value={place ?? device} options={places} onChange={setPreferred} />
        )}
        {!forCopies && (
          <Choice<Metric>
            label="Distance"
            value={metric}
            options={[
              ["sqfd", "SQFD"],
              ["emd", "EMD"],
            ]}
            onChange={setMetric}
          />
        )}
        {outcome?.sent && <Sent semblance={semblance} signature={outcome.sent} />}
        {!remote && (
          <ProfileForm
            key={query.media}
            semblance={semblance}
            media={query.media}
            current={ownProfile}
            onProfile={onProfile}
          />
        )}
      </aside>
      <section id="results" tabIndex={-1} aria-label="Results" aria-busy={search.busy && !question}>
        <div class="heading">
          <h1>{forCopies ? "Copies" : "Most alike"}</h1>
          <p role="status">
            {outcome && !search.busy ? summary(outcome.stats) : search.busy && !question && "Searching…"}
          </p>
        </div>
        {question && <Consent semblance={semblance} {...question} />}
        {search.busy && search.progress && <Working label="Making signatures" progress={search.progress} />}
        {search.error !== undefined && <Notice error={search.error} onRetry={() => setAttempt(attempt + 1)} />}
        {outcome?.found.length === 0 && (
          <p class="empty">
            {outcome.profile.fingerprints
              ? "Nothing here is a copy of it, or shares a part with it."
              : `There is no other ${mediaNames[query.media]} here to compare it with. Add some more.`}
          </p>
        )}
        <ol class="results">
          {outcome?.found.map((found) => (
            <Card
              key={found.id}
              found={found}
              onChoose={() => onChoose(found.item)}
              onCompare={() => setCompared(found)}
            />
          ))}
        </ol>
      </section>
      {compared && outcome && (
        <Comparison
          {...{ semblance, ownFiles }}
          query={outcome.query}
          profile={outcome.profile}
          found={compared}
          onClose={() => setCompared(undefined)}
        />
      )}
    </div>
  );
}
