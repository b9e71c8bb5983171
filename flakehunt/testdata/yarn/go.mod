module example.com/yarn

go 1.26
