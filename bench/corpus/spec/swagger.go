package spec

import "maps"

// The validator reads only OpenAPI 3, so Swagger 2.0 is restated in its terms.

var stylesByFormat = map[string]string{"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

// convertParameters returns the true parameters, and a body made of the others.
func (d *Document) convertParameters(node Object, declared []Object) (parameters []Object, body Object) {
	properties, encoding, required := Object{}, Object{}, []any{}
	for _, p := range declared {
		switch name := p.Text("name"); p.Text("in") {
		case "body":
			body = Object{"required": p.Is("required"), "content": d.content(node, "consumes", "application/json", Object{"schema": p["schema"]})}
		case "formData":
			properties[name] = ownSchema(p)
			if p.Text("type") == "array" {
				encoding[name] = collection(p)
			}
			if p.Is("required") {
				required = append(required, name)
			}
		default:
			converted := Object{"name": name, "in": p["in"], "required": p.Is("required"), "schema": ownSchema(p)}
			maps.Copy(converted, collection(p))
			parameters = append(parameters, converted)
		}
	}
	if len(properties) > 0 {
		form := Object{"schema": Object{"type": "object", "properties": properties, "required": required}, "encoding": encoding}
		body = Object{"required": len(required) > 0, "content": d.content(node, "consumes", "application/x-www-form-urlencoded", form)}
	}
	return parameters, body
}

// ownSchema returns the schema that is written among a parameter's members.
func ownSchema(p Object) Object {
	schema := maps.Clone(p)
	delete(schema, "required")
	if schema.Text("type") == "file" {
		schema["type"], schema["format"] = "string", "binary"
	}
	return schema
}

func collection(p Object) Object {
	format := p.Text("collectionFormat")
	styled := Object{"explode": format == "multi"}
	if style := stylesByFormat[format]; style != "" {
		styled["style"] = style
	}
	return styled
}

func (d *Document) convertResponse(node, response Object) Object {
	if !response.Has("schema") {
		return nil
	}
	return Object{"content": d.content(node, "produces", "application/json", Object{"schema": response["schema"]})}
}

// content gives media to each type that the operation consumes or produces.
func (d *Document) content(node Object, key, usual string, media Object) Object {
	listed := d.Root.List(key)
	if node.Has(key) {
		listed = node.List(key)
	}
	content := Object{}
	for _, v := range listed {
		if mediaType, ok := v.(string); ok {
			content[mediaType] = media
		}
	}
	if len(content) == 0 {
		content[usual] = media
	}
	return content
}

func convertSchemes(defined Object) Object {
	schemes := maps.Clone(defined)
	for name := range defined {
		if defined.Object(name).Text("type") == "basic" {
			schemes[name] = Object{"type": "http", "scheme": "basic"}
		}
	}
	return schemes
}
