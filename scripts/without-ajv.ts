// Stands in for the MCP SDK's default validator in the bundle. Loading Ajv takes a fifth of the server's start-up.
export { CfWorkerJsonSchemaValidator as AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
