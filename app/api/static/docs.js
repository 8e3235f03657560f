// Behind a proxy this page may be under a sub-path that the server knows nothing of.
const servers = [{ url: new URL(".", location).href.replace(/\/$/, "") }];

fetch("openapi.json")
  .then((response) => response.json())
  .then((schema) =>
    SwaggerUIBundle({
      spec: { ...schema, servers },
      dom_id: "#swagger-ui",
      deepLinking: true,
      validatorUrl: null, // Its badge would send the schema's address to swagger.io.
    }),
  );
