module example.org/devmat

go 1.19
