module interleaved

go 1.24
