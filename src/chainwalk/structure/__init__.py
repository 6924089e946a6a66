"""What follows from the edges alone: classes, periods, and chains made from chains."""
