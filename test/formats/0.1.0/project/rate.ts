export default ({ size }: { size: number }) => ({ answer: size > 4 ? 'High' : 'Low', confidence: 0.9 });
