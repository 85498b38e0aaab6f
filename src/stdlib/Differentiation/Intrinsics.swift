// What derivative code calls in the library.
