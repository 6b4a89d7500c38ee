package receipt

// bankNames has the banks that most payees use. Any other is shown by its code alone.
var bankNames = map[string]string{
	"001": "Banco do Brasil",
	"004": "Banco do Nordeste",
	"033": "Santander",
	"041": "Banrisul",
	"070": "BRB",
	"077": "Inter",
	"104": "Caixa Econômica Federal",
	"208": "BTG Pactual",
	"237": "Bradesco",
	"260": "Nubank",
	"290": "PagBank",
	"323": "Mercado Pago",
	"336": "C6 Bank",
	"341": "Itaú",
	"380": "PicPay",
	"422": "Safra",
	"748": "Sicredi",
	"756": "Sicoob",
}

func bank(code string) string {
	if name := bankNames[code]; name != "" {
		return code + " – " + name
	}
	return code
}
