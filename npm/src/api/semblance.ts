// The package's API, over a link to the backend.
import type { CompareOptions, Semblance, Signature, Source } from "../../index.js";
import { allowOnly, invalid, text } from "../errors.js";
import { openArchive } from "./archive.js";
import { connect } from "./client.js";
import { openCollection } from "./collection.js";
import { groupFiles } from "./duplicates.js";
import { toJSON } from "./json.js";
import type { Link } from "./link.js";
import { profileOf } from "./profiles.js";
import { isSignature, matchQueryOf, signatureOf } from "./source.js";

export function semblanceOver(link: Link): Semblance {
  const madeWith = ({ profile }: Signature) => profileOf(link, profile || "points");

  async function compare(a: Source, b: Source, options: CompareOptions = {}) {
    allowOnly(options, "profile", "metric", "kernel", "ground", "sigma", "alpha", "signal");
    const { profile: asked, signal, ...measure } = options;
    // Media can be compared with a signature only in that signature's profile.
    const signatures = [a, b].filter(isSignature);
    const profile =
      asked ??
      (signatures.length === 1 ? signatureOf(link, signatures[0] as Source, { signal }).then(madeWith) : undefined);
    const [first, second] = await Promise.all([
      signatureOf(link, a, { profile, signal }),
      signatureOf(link, b, { profile, signal }),
    ]);
    return link.call("compare", { a: first.bytes, b: second.bytes, fingerprints: first.isFingerprint, ...measure });
  }

  return {
    compare,

    async extract(source, options = {}) {
      allowOnly(options, "profile", "profiles", "region", "signal", "onProgress");
      return signatureOf(link, source, options);
    },

    async draw(a, b, options = {}) {
      allowOnly(options, "metric");
      return link.call("draw", { profile: await madeWith(a), bytes: a.bytes, other: b?.bytes, ...options });
    },

    duplicates: (files, options = {}) => groupFiles(link, [...files], options),

    async likeness(distances, options) {
      allowOnly(options, "profile", "metric", "among");
      if (!distances.every((distance) => distance >= 0)) throw invalid("distances", "must each be 0 or more");
      const among = options.among?.map(({ bytes }) => bytes);
      return link.call("likeness", { ...options, distances, among, profile: await profileOf(link, options.profile) });
    },

    async correspondences(a, b, options = {}) {
      allowOnly(options, "profile");
      if (!(a instanceof Blob && b instanceof Blob)) throw invalid("pictures", "must be files or blobs");
      const profile = await profileOf(link, options.profile ?? "image");
      return link.call("correspondences", { pictures: [a, b], profile });
    },

    spots: async (signature, start = 0) =>
      link.call("spots", { profile: await madeWith(signature), bytes: signature.bytes, start }),
    matchQuery: async (source, options = {}) => {
      allowOnly(options, "profile", "region", "signal", "onProgress");
      const profiles = { image: "image-copy", audio: "audio-copy", video: "video-copy" };
      return matchQueryOf(link, source, { profiles, ...options });
    },
    reveal: async (signature) => link.call("reveal", { profile: await madeWith(signature), bytes: signature.bytes }),
    collection: (options = {}) => openCollection(link, options),
    profile: (spec) => profileOf(link, spec),
    archive: (file, options = {}) => openArchive(link, file, options),
    deleteCollection: async (name) => link.call("erase", { name: text("name", name) }),
    connect: (url, options = {}) => connect(link, url, options),
    profiles: () => link.plain("profiles", {}),
    toJSON: (signature) => toJSON(link, signature),
    adapter: () => link.call("adapter", {}),
    close: () => link.close(),
  };
}
