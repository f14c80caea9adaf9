// The query, beside its results.
import type { Rectangle } from "semblance";
import { useServices } from "../services.js";
import { Media } from "../ui/media.js";
import { RegionDialog, RegionPicker, textOf } from "./region.js";
import type { Request } from "./run.js";

export const canHaveRegion = ({ item, stored }: Request["query"]) => item.media === "image" && !stored;

export function QueryPanel({ request: { query, region } }: { request: Request }) {
  const { router } = useServices();
  const { item } = query;
  const hasParts = canHaveRegion(query);
  const choose = (part?: Rectangle) => router.change({ region: part && textOf(part) });
  const chooseInDialog = (part: Rectangle) => router.adjust({ region: textOf(part), dialog: undefined });
  return (
    <div class={`query ${item.media}`}>
      <div class="whole">
        {hasParts ? <RegionPicker item={item} region={region} onRegion={choose} /> : <Media item={item} />}
      </div>
      <div class="about">
        <b class="name" title={item.name}>
          {item.name}
        </b>
        {hasParts && (
          <div class="links">
            <button type="button" class="link" onClick={() => router.change({ dialog: "region" })}>
              {region ? "Change the part" : "Search with a part"}
            </button>
            {region && (
              <button type="button" class="link" onClick={() => choose()}>
                Use all of it
              </button>
            )}
          </div>
        )}
      </div>
      {hasParts && router.route.dialog === "region" && (
        <RegionDialog item={item} region={region} onRegion={chooseInDialog} onClose={() => router.closeDialog()} />
      )}
    </div>
  );
}
