package cnab

// Codes for a payment that contradicts itself.
const (
	CodeNotHolder     Code = "PF"
	CodeAmountDiffers Code = "CD"
)
