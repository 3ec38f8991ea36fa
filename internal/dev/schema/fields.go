package schema

// Field is one field of an event, at any depth.
type Field struct {
	Path     string // such as rooms[].nights
	Optional bool
	Schema   Schema
}

// Meaning is the field's doc tag.
func (f Field) Meaning() string {
	meaning, _ := f.Schema["description"].(string)
	return meaning
}

// AllFields lists an object's fields by name, each followed by those within it.
func (s Schema) AllFields() []Field { return s.fieldsUnder("") }

func (s Schema) fieldsUnder(prefix string) (fields []Field) {
	for _, name := range s.Fields() {
		f := Field{Path: prefix + name, Optional: !s.Requires(name), Schema: s.Field(name)}
		fields = append(fields, f)
		fields = append(fields, f.Schema.fieldsUnder(f.Path+".")...)
		fields = append(fields, f.Schema.Child("items").fieldsUnder(f.Path+"[].")...)
	}
	return fields
}
