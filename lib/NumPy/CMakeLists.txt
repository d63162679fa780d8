tnp_add_layer(NumPy
  SOURCES
    Arguments.cpp
    Creation.cpp
    ElementFormat.cpp
    Elementwise.cpp
    Indexing.cpp
    Joining.cpp
    Manipulation.cpp
    Printing.cpp
    Products.cpp
    Random.cpp
    Reductions.cpp
  USES TnpTrace)
