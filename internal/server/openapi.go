package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/hookline/hookline/internal/tools"
)

type object = map[string]any

// OpenAPI describes the REST routes of a registry, in OpenAPI 3.1, whose schemas
// are the JSON Schemas that MCP clients get.
func OpenAPI(info Info, registry *tools.Registry) map[string]any {
	paths := map[string]object{}
	for _, op := range registry.Operations {
		if op.Path == "" {
			continue
		}
		path := restPrefix + op.Path
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(op.Method)] = describeRoute(op)
	}
	failure := jsonContent(object{"$ref": "#/components/schemas/Error"})
	return object{
		"openapi": "3.1.0",
		"info":    object{"title": info.Title, "version": "1", "license": object{"name": "MIT", "identifier": "MIT"}},
		"paths":   paths,
		"components": object{
			"securitySchemes": object{"bearer": object{
				"type": "http", "scheme": "bearer",
				"description": "HOOKLINE_HTTP_TOKEN. Needed when it is set, and whenever other machines can reach the server.",
			}},
			"schemas": object{"Error": object{
				"type": "object", "required": []string{"error", "code"},
				"properties": object{
					"error": object{"type": "string", "description": "The cause, in one line."},
					"code":  object{"type": "string", "description": "A stable name for the kind of failure. Some kinds add fields."},
				},
			}},
			"responses": object{
				"Failure": object{"description": "The call failed.", "content": failure},
				"RateLimited": object{
					"description": "The client is over its limit for the minute.", "content": failure,
					"headers": object{"Retry-After": object{"description": "Seconds to wait.", "schema": object{"type": "integer"}}},
				},
			},
		},
	}
}

func describeRoute(op *tools.Operation) object {
	route := object{
		"operationId":   op.Name,
		"summary":       op.Title,
		"description":   op.Description,
		"x-limit-group": op.Group,
		"responses": object{
			"200":     object{"description": "The result.", "content": jsonContent(op.Output)},
			"429":     object{"$ref": "#/components/responses/RateLimited"},
			"default": object{"$ref": "#/components/responses/Failure"},
		},
	}
	if op.Private {
		route["security"] = []object{{"bearer": []string{}}}
	}
	if op.Method == http.MethodPost {
		route["requestBody"] = object{"required": true, "content": jsonContent(op.Input)}
		return route
	}
	parameters := []object{}
	for _, name := range op.Input.PropertyOrder {
		place := "query"
		if inPath(op, name) {
			place = "path"
		}
		parameters = append(parameters, object{
			"name": name, "in": place, "required": slices.Contains(op.Input.Required, name), "schema": op.Input.Properties[name],
		})
	}
	route["parameters"] = parameters
	return route
}

func jsonContent(schema any) object { return object{"application/json": object{"schema": schema}} }
