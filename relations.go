package skein

// A RelationRule adds, renames or drops a relation: a field of a type that is
// answered by a read. It does one of the three. All its names are GraphQL's. A
// rule about a type or an operation that the filters hide has no effect.
type RelationRule struct {
	// Type and Field name the relation.
	Type, Field string

	// Operation is the address of the read that answers a relation to add, in
	// place of any of that name. Args gives, for each argument that comes from
	// the parent value, the path of its field there, such as "owner.login".
	// A dotted argument, such as "where.id.eq", is that field of an input object.
	Operation string
	Args      map[string]string

	// Rename is a new name for the relation.
	Rename string

	// Drop removes the relation.
	Drop bool
}

// A Batch declares a read that fetches many records at once. Relations then use
// it in place of one call for each record.
type Batch struct {
	// Operation is the address of the read that fetches one record by its one
	// required argument, and With that of the read that fetches many.
	Operation, With string

	// Argument is the argument of With that takes the keys.
	Argument string

	// Key is the path of a record's key, "id" if empty. Items is the path of the
	// records in the result of With, empty if the result is the list.
	Key, Items string

	// Size is the most keys to send in one call. Zero means 100.
	Size int
}
