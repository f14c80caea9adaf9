// Why a result was found.
import { useState } from "preact/hooks";
import type { Found, Outcome } from "../search/run.js";
import { verdictOf } from "../search/verdict.js";
import { useServices } from "../services.js";
import { figure } from "../ui/format.js";
import { useAddress, useTask } from "../ui/hooks.js";
import { Dialog, Notice, Working } from "../ui/parts.js";
import { AlikeParts, SharedRegion } from "./pictures.js";
import { Recordings } from "./recordings.js";
import { Spheres } from "./spheres.js";

interface Props {
  outcome: Outcome;
  found: Found;
}

/** The two signatures themselves, at the moments that matched. */
function Signatures({ outcome: { query, profile, metric, region }, found }: Props) {
  const { semblance } = useServices();
  const { value, error, busy } = useTask(async (work) => {
    const [a, b] = await Promise.all([
      query.item.signature(profile, work, region),
      found.item.signature(profile, work),
    ]);
    const drawing = new Blob([await semblance.draw(a, b, { metric })], { type: "image/svg+xml" });
    if (profile.media !== "video" || profile.fingerprints) return { drawing, spots: [] };
    return {
      drawing,
      spots: await Promise.all([semblance.spots(a, found.queryStart), semblance.spots(b, found.start)]),
    };
  }, []);
  const drawing = useAddress(value?.drawing);
  return (
    <div class="stack">
      {busy && <Working label="Drawing" />}
      {error !== undefined && <Notice error={error} />}
      {drawing && <img class="flow" src={drawing} alt="The two signatures, with lines between what matches" />}
      <div class="pair">
        {value?.spots.map((spots, side) => (
          <Spheres key={side} spots={spots} name={side === 0 ? query.item.name : found.item.name} />
        ))}
      </div>
    </div>
  );
}

function Explanation({ outcome, found }: Props) {
  if (found.item.media !== "image") return <Recordings query={outcome.query.item} found={found} />;
  return found.relation ? (
    <SharedRegion outcome={outcome} found={found} />
  ) : (
    <AlikeParts outcome={outcome} found={found} />
  );
}

export function Comparison({ outcome, found }: Props) {
  const { router, connection } = useServices();
  const { profile, metric, place } = outcome;
  const [isDrawn, setDrawn] = useState(false);
  // Only an administrator may read a server's signatures.
  const hasSignatures = place.library || connection.can("admin");
  return (
    <Dialog title={verdictOf(found, profile).words} onClose={() => router.closeDialog()}>
      <Explanation outcome={outcome} found={found} />
      {hasSignatures && (
        <details onToggle={(event) => setDrawn(event.currentTarget.open)}>
          <summary>
            {profile.fingerprints
              ? `The fingerprints: ${found.marks} details agree`
              : `The signatures: their ${metric.toUpperCase()} is ${figure(found.distance)}`}
          </summary>
          {isDrawn && <Signatures outcome={outcome} found={found} />}
        </details>
      )}
    </Dialog>
  );
}
