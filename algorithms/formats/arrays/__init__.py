"""NumPy's .npy and .npz, as models of video and text write them."""
