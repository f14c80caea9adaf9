import { type Services, useServices } from "../services.js";
import { FilePicker } from "../ui/controls.js";
import { type Chosen, chosen } from "./chosen.js";

export function addToLibrary({ importer, router }: Services, files: Chosen[] | Promise<Chosen[]>): void {
  // This asks the browser not to clear the library when it is short of space.
  void navigator.storage?.persist();
  void importer.add(files);
  const isOnOwnDuplicates = router.route.page === "duplicates" && router.route.in !== "samples";
  if (!isOnOwnDuplicates) router.go({ page: "library" });
}

export function AddButtons({ primary }: { primary?: boolean }) {
  const services = useServices();
  const add = (files: File[]) => addToLibrary(services, files.map(chosen));
  return (
    <>
      <FilePicker label="Add files" takes="files" primary={primary} onFiles={add} />
      <FilePicker label="Add a folder" takes="folder" onFiles={add} />
    </>
  );
}
