package overlay

const importCryptoRead = "func fhCryptoRead(b []byte) bool"

// cryptoNumbers seeds crypto/rand. An ECDSA signature or public key is a hash or a product of the
// random bytes, so its leading zero has to be searched for.
var cryptoNumbers = patchSet{
	patches: []patch{
		in("crypto/internal/fips140/drbg/rand.go", "\t\tsysrand.Read(b)", "\t\tif !fhCryptoRead(b) { sysrand.Read(b) }"),
		in("crypto/rand/rand.go", "\t\tsysrand.Read(b)", "\t\tif !fhCryptoRead(b) { sysrand.Read(b) }").until(25),
		in("crypto/ecdsa/ecdsa_legacy.go", "func Sign(rand io.Reader, priv *PrivateKey, hash []byte) (r, s *big.Int, err error) {",
			"@ fhSeekLeadingZero(func() (elliptic.Curve, *big.Int, *big.Int) { r, s, err = fhStockSign(rand, priv, hash); return priv.Curve, r, s }); return }; "+
				"func fhStockSign(rand io.Reader, priv *PrivateKey, hash []byte) (r, s *big.Int, err error) {"),
		in("crypto/ecdsa/ecdsa.go", "func GenerateKey(c elliptic.Curve, ",
			"func GenerateKey(c elliptic.Curve, r io.Reader) (key *PrivateKey, err error) { "+
				"fhSeekLeadingZero(func() (elliptic.Curve, *big.Int, *big.Int) { key, err = fhStockGenerateKey(c, r); "+
				"if err != nil { return c, nil, nil }; return c, key.X, key.Y }); return }; func fhStockGenerateKey(c elliptic.Curve, "),
	},
	imports: imports{"crypto/internal/fips140/drbg": {importCryptoRead}, "crypto/rand": {importCryptoRead}},
}
