import { checkServer } from "../../check.js";

export const dynamic = "force-dynamic";

export const GET = async () => new Response(await checkServer());
