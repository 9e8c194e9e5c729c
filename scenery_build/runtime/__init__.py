"""What any run needs: workers, files, progress and compiled kernels."""
