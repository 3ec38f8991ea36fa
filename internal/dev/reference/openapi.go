package reference

import (
	"bytes"
	"encoding/json"
	"strings"

	"orderflow/flow/api"
	"orderflow/flow/auth"
	"orderflow/internal/runtime/private"
)

func (f Files) addOpenAPI(s system) error {
	var routes []api.Route
	inside := api.Inside(private.Key{})
	for _, definition := range s.App.Services {
		routes = append(routes, inside.OfService(definition.Name, definition.Summary, definition.Routes)...)
	}
	described := inside.Describe(routes)
	if err := checkEmbedded(s.App.Events, described.Components.Schemas); err != nil {
		return err
	}
	described.Info.Title = s.App.Title()
	described.Info.Description = strings.TrimSpace(s.App.Description + " " + described.Info.Description)
	described.Servers[0].Variables["api_url"].Description = "The api_url that `" + s.App.Name + " env` prints."
	for _, scheme := range described.Components.SecuritySchemes {
		scheme.Description = "The token's groups give the roles: " + strings.Join(append([]string{auth.RoleAdmin}, s.App.AllRoles()...), ", ") + "."
	}
	encoded, err := json.Marshal(described)
	if err != nil {
		return err
	}
	// This keyword is huma's own, and strict readers take only extensions.
	encoded = bytes.ReplaceAll(encoded, []byte(`"patternDescription":`), []byte(`"x-pattern-description":`))
	// In the order in which people read it; huma's is the alphabet's.
	var document struct {
		OpenAPI    json.RawMessage `json:"openapi"`
		Info       json.RawMessage `json:"info"`
		Servers    json.RawMessage `json:"servers"`
		Tags       json.RawMessage `json:"tags,omitempty"`
		Paths      json.RawMessage `json:"paths,omitempty"`
		Components json.RawMessage `json:"components"`
	}
	if err := json.Unmarshal(encoded, &document); err != nil {
		return err
	}
	return f.addYAML(OpenAPIFile, s.notice(), document)
}
