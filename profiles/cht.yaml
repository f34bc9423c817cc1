# The Community Health Toolkit's cht-core.
name: cht
domains:
  - authentication
  - contacts
  - forms-and-reports
  - tasks-and-targets
  - messaging
  - data-sync
  - configuration
  - interoperability
# The webapp imports the datasource's built types, which git ignores, so that is built first.
# The rest is JavaScript, of which only the syntax is checked; tsc misreads the minified lib-bowser.js.
# It stays a plain chain of &&, so that a step that fails already does not stop the later ones.
compile_command: >-
  tsc --pretty false -p shared-libs/cht-datasource/tsconfig.build.json &&
  tsc --pretty false --noEmit -p webapp/tsconfig.app.json &&
  find api/src sentinel/src admin/src webapp/src/js shared-libs/*/src -name '*.js' ! -name lib-bowser.js |
  xargs tsc --pretty false --noEmit --noCheck --noResolve --allowJs --target esnext
mcp_servers:
  - name: docs
    url: https://mcp-docs.dev.medicmobile.org/mcp
    url_variable: MCP_SERVER_URL
    arguments: { maxResults: 5 }
  - name: code-context
    url_variable: DEEPWIKI_MCP_URL
    url_query: { owner: medic, name: cht-core }
    arguments: { repo: medic/cht-core, repoName: medic/cht-core, owner: medic, name: cht-core }
