package view

// NameOf returns the name of the person whom an actor's id stands for, or "" if the actor is not a person.
type NameOf func(actor string) string
