// The package's API, over a link to the engine.
import type { CompareOptions, ProfileSpec, Semblance, Signature, Source } from "../index.js";
import { openArchive } from "./archive.js";
import { connect } from "./client.js";
import { openCollection } from "./collection.js";
import { allowOnly, invalid } from "./errors.js";
import { toJSON } from "./json.js";
import type { Link } from "./link.js";
import { signatureOf } from "./source.js";

function checked(spec: ProfileSpec | undefined): void {
  if (spec === undefined || typeof spec === "string") return;
  allowOnly(
    spec,
    "features",
    "k",
    "weights",
    "power",
    "kernel",
    "ground",
    "sigma",
    "alpha",
    "emdGround",
    "copyDistance",
    "name",
    "media",
    "dims",
  );
  if (typeof spec.features !== "string") throw invalid("features", 'must name a built-in profile, as in { features: "image", k: 32 }');
}

export function semblanceOver(link: Link): Semblance {
  async function pair(a: Source, b: Source, options: CompareOptions) {
    allowOnly(options, "profile", "metric", "kernel", "ground", "sigma", "alpha", "signal");
    const { profile, signal, ...measure } = options;
    checked(profile);
    const [first, second] = await Promise.all([signatureOf(link, a, { profile, signal }), signatureOf(link, b, { profile, signal })]);
    return { a: first.bytes, b: second.bytes, ...measure };
  }

  const profileOf = ({ profile }: Signature) => link.plain("profile", { profile: profile || "points" });

  return {
    async extract(source, options = {}) {
      allowOnly(options, "profile", "profiles", "signal", "onProgress");
      for (const spec of [options.profile, ...Object.values(options.profiles ?? {})]) checked(spec);
      return signatureOf(link, source, options);
    },

    async collection(options = {}) {
      checked(options?.profile);
      return openCollection(link, options);
    },

    async profile(profile) {
      checked(profile);
      return link.plain("profile", { profile });
    },

    async draw(a, b) {
      const { queryStart = 0, start = 0 } = b ? await link.plain("compare", { a: a.bytes, b: b.bytes }) : {};
      const views = [{ bytes: a.bytes, start: queryStart }, ...(b ? [{ bytes: b.bytes, start }] : [])];
      return link.call("draw", { profile: await profileOf(a), views });
    },

    spots: async (signature, start = 0) =>
      link.call("spots", { profile: await profileOf(signature), views: [{ bytes: signature.bytes, start }] }),
    compare: async (a, b, options = {}) => link.plain("compare", await pair(a, b, options)),
    reveal: async (signature) => link.call("reveal", { profile: await profileOf(signature), bytes: signature.bytes }),
    archive: (file, options = {}) => openArchive(link, file, options),
    deleteCollection: (name) => link.call("erase", { name }),
    connect: (url, options = {}) => connect(link, url, options),
    profiles: () => link.plain("profiles", {}),
    toJSON: (signature) => toJSON(link, signature),
    adapter: () => link.call("adapter", {}),
    close: () => link.close(),
  };
}
