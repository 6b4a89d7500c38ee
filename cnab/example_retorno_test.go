package cnab_test

import (
	"fmt"
	"log"
	"os"

	"github.com/remessa/remessa/cnab"
)

func ExampleRetornoReader() {
	file, err := os.Open("testdata/santander.ret")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	reader := cnab.NewRetornoReader(file)
	for answer, err := range reader.Answers() {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(answer.Reference, answer.Outcome)
		for _, o := range answer.Occurrences {
			fmt.Printf("  %s: %s\n", o.Code, o.Meaning)
		}
	}
	fmt.Println("sound:", reader.Summary().Accepted())
	// Output:
	// NF-101 paid
	//   00: paid
	// NF-102 returned
	//   ZA: returned by the payee's bank
	//   Z7: invalid payee's branch or account
	// NF-103 unclear
	//   AJ: invalid movement, or a payment that the bank already has
	// sound: true
}

func ExampleOccurrenceAt() {
	fmt.Println("Sicoob:", cnab.OccurrenceAt("756", "PD").Meaning)
	fmt.Println("Bradesco:", cnab.OccurrenceAt("237", "PD").Meaning)
	// Output:
	// Sicoob: waits for authorisation
	// Bradesco: wrong account type
}
