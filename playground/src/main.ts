import { notify } from "./panels/notices";
import { Playground } from "./playground";

new Playground().start().catch((error: Error) => notify("start", `The playground could not start: ${error.message}`));
