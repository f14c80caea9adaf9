import type { LocalStats, Profile, Stats } from "semblance";
import { PreviewNote } from "../server/gallery.js";
import { useServices } from "../services.js";
import { clock, count, engineNames, figure, mediaNames } from "../ui/format.js";
import { Media } from "../ui/media.js";
import { Problems } from "../ui/parts.js";
import { searchWith } from "./ask.js";
import type { Found, Outcome } from "./run.js";
import { startOf, verdictOf } from "./verdict.js";

function Card({ found, profile }: { found: Found; profile: Profile }) {
  const services = useServices();
  const { item, likeness } = found;
  const start = startOf(found);
  const search = () => searchWith(services, item.key);
  const compare = () => services.router.change({ dialog: "compare", item: item.key });
  return (
    <li class="card">
      {item.media !== "image" && <Media item={item} start={start} />}
      <button type="button" class="tile" aria-label={`Search with ${item.name}`} onClick={search}>
        {item.media === "image" && <Media item={item} />}
        <span class="name" title={item.name}>
          {item.name}
        </span>
      </button>
      {likeness && <span class={`strength ${likeness.grade}`} style={{ "--strength": likeness.strength }} />}
      <div class="facts">
        <span class="verdict">
          {verdictOf(found, profile).words}
          {start !== undefined && `, at ${clock(start)}`}
        </span>
        <button type="button" class="link" aria-label={`Compare with ${item.name}`} onClick={compare}>
          Compare
        </button>
      </div>
    </li>
  );
}

function Cards({ label, found, profile }: { label: string; found: Found[]; profile: Profile }) {
  if (found.length === 0) return null;
  return (
    <ol class="results" aria-label={label}>
      {found.map((each) => (
        <Card key={each.item.key} found={each} profile={profile} />
      ))}
    </ol>
  );
}

export function summaryOf(stats: Stats | LocalStats): string {
  const how = "engine" in stats ? `on this device, by ${engineNames[stats.engine]}` : "on the server";
  return `${count(stats.items, "item")} searched in ${figure(stats.millis, 2)} ms ${how}`;
}

function nothingGood({ profile, found, query }: Outcome): string {
  if (profile.copyDistance > 0) return "Nothing here is a copy of it.";
  if (found.length > 0) return "Nothing here is much like it.";
  return `There is no other ${mediaNames[query.item.media]} here to compare it with. Add some to the library.`;
}

export function Results({ outcome }: { outcome: Outcome }) {
  const { found, profile, place, problems } = outcome;
  const good = found.filter((each) => verdictOf(each, profile).isGood !== false);
  const rest = found.filter((each) => !good.includes(each));
  const hasNoScale = found.some((each) => verdictOf(each, profile).isGood === undefined);
  const restLabel = profile.fingerprints ? "Not copies, but with a part in common" : "The nearest of the rest";
  return (
    <>
      <Problems problems={problems} outcome="could not be searched" />
      {place.collection && <PreviewNote listed={found} />}
      {hasNoScale && <p class="quiet">There is no scale to judge these settings by. A smaller distance is closer.</p>}
      {good.length === 0 && <p class="empty">{nothingGood(outcome)}</p>}
      <Cards label="Good matches" found={good} profile={profile} />
      {rest.length > 0 && (
        <h2 class="divider">{good.length > 0 ? `Good matches end here. ${restLabel}` : restLabel}</h2>
      )}
      <Cards label={restLabel} found={rest} profile={profile} />
    </>
  );
}
