import * as z from "zod";

// Before any schema is made: zod would otherwise try `new Function`, which the extension's policy logs as a violation.
z.config({ jitless: true });
