import { useState } from "preact/hooks";
import { Comparison } from "../compare/dialog.js";
import type { Route } from "../route.js";
import { ConnectionTrouble } from "../server/status.js";
import { useServices } from "../services.js";
import { useChanges, useTask } from "../ui/hooks.js";
import { Notice, Working } from "../ui/parts.js";
import { AskButtons } from "./ask.js";
import { canHaveRegion, QueryPanel } from "./panel.js";
import { type Place, placesFor, type Query, queryOf } from "./query.js";
import { tuningOf } from "./recipes.js";
import { regionOf } from "./region.js";
import { Results, summaryOf } from "./results.js";
import { type Request, runSearch } from "./run.js";
import { Sent, useSearchConsent } from "./sending.js";
import { Settings } from "./settings.js";
import { Start } from "./start.js";

function requestOf(route: Route, query: Query, place: Place): Request {
  return {
    query,
    place,
    tuning: place.library && tuningOf(route, place.media),
    metric: route.metric === "emd" ? "emd" : "sqfd",
    engine: route.engine === "webgpu" ? "webgpu" : "auto",
    region: canHaveRegion(query) ? regionOf(route.region) : undefined,
  };
}

function Search({ query }: { query: Query }) {
  const services = useServices();
  const { router, connection, importer } = services;
  const { route } = router;
  const library = useChanges(services.library);
  const places = placesFor(services, query);
  const place = places.find(({ key }) => key === route.in) ?? places[0];
  const request = requestOf(route, query, place);
  const { askToSend, consent } = useSearchConsent();
  const [attempt, setAttempt] = useState(0);
  const [stopped, setStopped] = useState<string>();

  const { tuning, metric, engine, region } = request;
  // An import changes the library several times a second, so the search waits for its end.
  const contents = place.library ? importer.isBusy || library.version : connection.arrivals;
  const settings = JSON.stringify([query.item.key, place.key, tuning, metric, engine, region, contents, attempt]);
  const isStopped = stopped === settings;
  const search = useTask(
    async (work) => (isStopped ? undefined : runSearch(services, request, askToSend, work)),
    [settings, isStopped],
  );
  const retry = () => setAttempt(attempt + 1);
  const outcome = consent ? undefined : search.value;
  const isSearching = search.busy && !consent;
  const compared = route.dialog === "compare" && outcome?.found.find(({ item }) => item.key === route.item);

  return (
    <div class="search">
      <aside class="stack" aria-label="Query">
        <QueryPanel request={request} />
        <Settings request={request} places={places} />
        {outcome?.sent && <Sent signature={outcome.sent} />}
      </aside>
      <section class="stack" aria-label="Results" aria-busy={isSearching}>
        <div class="heading">
          <h1>{outcome?.profile.copyDistance ? "Copies" : "Most alike"}</h1>
          {isSearching ? (
            <Working label="Searching" progress={search.progress} onStop={() => setStopped(settings)} />
          ) : (
            <p role="status">{outcome && summaryOf(outcome.stats)}</p>
          )}
        </div>
        {consent}
        {search.error !== undefined && <Notice error={search.error} onRetry={retry} />}
        {!search.busy && !outcome && search.error === undefined && (
          <div class="banner">
            <p>{isStopped ? "The search was stopped." : "Nothing was sent."}</p>
            <button type="button" onClick={retry}>
              Search again
            </button>
          </div>
        )}
        {outcome && <Results outcome={outcome} />}
      </section>
      {outcome && compared && <Comparison key={compared.item.key} outcome={outcome} found={compared} />}
    </div>
  );
}

export function SearchPage() {
  const services = useServices();
  const { query: key, in: place } = useChanges(services.router).route;
  const connection = useChanges(services.connection);
  const isServers = key?.startsWith("server:");
  const { value, error, busy, progress } = useTask(
    async (work) => (key ? queryOf(services, key, work) : undefined),
    [key, isServers && connection.version],
  );
  if (!key) return <Start />;
  const query = value?.item.key === key ? value : undefined;
  const mayUseServer = isServers || place?.startsWith("server:") || services.library.entries.length === 0;
  return (
    <>
      <div class="actions toolbar">
        <AskButtons />
      </div>
      {mayUseServer && !key.startsWith("samples:") && <ConnectionTrouble />}
      {query && <Search query={query} />}
      {!query && busy && <Working label="Reading the query" progress={progress} />}
      {error !== undefined && <Notice error={error} />}
    </>
  );
}
