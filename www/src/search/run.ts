// One search, from a query to results that can be shown.
import type {
  Answer,
  Engine,
  Likeness,
  LocalStats,
  LongWork,
  Metric,
  Profile,
  Rectangle,
  RemoteCollection,
  Result,
  Signature,
  Stats,
} from "semblance";
import type { MediaItem } from "../item.js";
import { libraryItem } from "../library/item.js";
import type { Library } from "../library/library.js";
import type { Problem } from "../problem.js";
import { serverItem } from "../server/item.js";
import type { Services } from "../services.js";
import type { Place, Query } from "./query.js";
import { profileOf, type Tuning } from "./recipes.js";

export interface Request {
  query: Query;
  place: Place;
  /** Only for a library: a server's collection has its own profile. */
  tuning?: Tuning;
  metric: Metric;
  engine: Engine | "auto";
  region?: Rectangle;
}

export type Found = Result & { item: MediaItem; likeness?: Likeness };

export interface Outcome extends Request {
  profile: Profile;
  found: Found[];
  stats: Stats | LocalStats;
  /** The files that could not be searched. */
  problems: Problem[];
  /** The signature that a server was sent. */
  sent?: Signature;
  /** Some signatures of the place, by which a changed profile's distances are judged. */
  among?: Signature[];
}

/** Resolves to whether a signature may be sent. */
export type AskToSend = (signature: Signature, signal: AbortSignal) => Promise<boolean>;

type Work = Required<LongWork>;

const resultCount = 24;
const scaleSamples = 20;

const metricFor = (profile: Profile, metric: Metric) => (profile.copyDistance > 0 ? "sqfd" : metric);

async function searchLibrary(services: Services, library: Library, request: Request, work: Work): Promise<Outcome> {
  const { query, place, region } = request;
  const profile = await profileOf(services.semblance, request.tuning as Tuning);
  const metric = metricFor(profile, request.metric);
  const engine = metric === "sqfd" && !profile.fingerprints ? request.engine : "auto";
  const entries = library.entriesOf(place.media);
  const signature = await query.item.signature(profile, work, region);
  const { collection, problems } = await library.indexes.of(entries, profile, work);
  // One more is asked for, since the query may find itself.
  const { results, stats } = await collection.search(signature, { n: resultCount + 1, metric, engine });
  const found = results
    .flatMap((result) => {
      const entry = library.entry(result.id);
      return entry ? [{ ...result, item: libraryItem(library, entry) }] : [];
    })
    .filter(({ item }) => item.key !== query.item.key)
    .slice(0, resultCount);

  const step = Math.ceil(entries.length / scaleSamples);
  const sampled = profile.name === profile.features ? [] : entries.filter((_, at) => at % step === 0);
  const stored = await Promise.all(sampled.map(({ id }) => collection.get(id)));
  const among = stored.flatMap((item) => item?.signature ?? []);
  return { ...request, profile, metric, found, stats, problems, among };
}

async function searchServer(
  { connection }: Services,
  collection: RemoteCollection,
  request: Request,
  ask: AskToSend,
  work: Work,
): Promise<Outcome | undefined> {
  const { query, region } = request;
  const { profile } = collection;
  const metric = metricFor(profile, request.metric);
  const options = { n: resultCount, metric, signal: work.signal };
  const outcomeOf = ({ results, stats }: Answer): Outcome => {
    const found = results.map((result) => ({ ...result, item: serverItem(connection, collection, result) }));
    return { ...request, profile, metric, found, stats, problems: [] };
  };
  if (query.stored) return outcomeOf(await connection.watch(collection.search({ id: query.stored.id }, options)));
  const sent = await query.item.signature(profile, work, region);
  if (!(await ask(sent, work.signal))) return undefined;
  return { ...outcomeOf(await connection.watch(collection.search(sent, options))), sent };
}

/** Gives undefined if the user would not have the query sent. */
export async function runSearch(services: Services, request: Request, ask: AskToSend, work: Work) {
  const { place } = request;
  const outcome = place.library
    ? await searchLibrary(services, place.library, request, work)
    : await searchServer(services, place.collection, request, ask, work);
  if (!outcome || outcome.profile.copyDistance > 0) return outcome;
  const { found, profile, metric, among } = outcome;
  const distances = found.map(({ distance }) => distance);
  const likeness = await services.semblance.likeness(distances, { profile, metric, among });
  return { ...outcome, found: found.map((each, at) => ({ ...each, likeness: likeness?.[at] })) };
}
