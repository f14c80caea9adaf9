import type { MediaItem } from "../item.js";
import { Still } from "./media.js";

export const galleryPage = 48;

interface Props {
  items: MediaItem[];
  onChoose: (item: MediaItem) => void;
  onDetails?: (item: MediaItem) => void;
}

export function Gallery({ items, onChoose, onDetails }: Props) {
  return (
    <ul class="gallery">
      {items.map((item) => (
        <li key={item.key}>
          <button type="button" class="tile" aria-label={`Search with ${item.name}`} onClick={() => onChoose(item)}>
            <Still item={item} />
            <span class="name" title={item.name}>
              {item.name}
            </span>
          </button>
          {onDetails && (
            <button type="button" class="details" aria-label={`About ${item.name}`} onClick={() => onDetails(item)}>
              ⋯
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
