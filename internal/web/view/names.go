package view

import "cmp"

// NameOf returns the name of the person whom an actor's id stands for, or "" if the actor is not a person.
type NameOf func(actor string) string

// Each names the actors in order. One that is not a person keeps its id.
func (nameOf NameOf) Each(actors []string) (names []string) {
	for _, actor := range actors {
		names = append(names, cmp.Or(nameOf(actor), actor))
	}
	return names
}
